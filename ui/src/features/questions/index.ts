export { FormDialog } from "./FormDialog";
export { KeptAnswers } from "./KeptAnswers";
export { OpenForms } from "./OpenForms";
export { useOpenForms } from "./queries";
