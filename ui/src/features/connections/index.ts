export { Connections } from "./Connections";
export { IN_KEYCHAIN } from "./kinds";
export { SecretField } from "./SecretField";
