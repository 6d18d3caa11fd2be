export { Connections } from "./Connections";
