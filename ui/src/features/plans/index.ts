export { PlansPage } from "./PlansPage";
