export { Agents } from "./Agents";
