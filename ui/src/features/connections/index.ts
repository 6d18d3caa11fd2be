export { Connections } from "./Connections";
export { KeyOffer } from "./KeyOffer";
export { IN_KEYCHAIN } from "./kinds";
export { SecretField } from "./SecretField";
