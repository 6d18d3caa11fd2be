export { Connections } from "./Connections";
export { KeyOffer } from "./KeyOffer";
export { IN_KEYCHAIN, useConnections, useKinds } from "./kinds";
export { SecretField } from "./SecretField";
export { SignInAgain } from "./signIn";
