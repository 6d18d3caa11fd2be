export { PacketProgress } from "./PacketProgress";
