export { FormDialog, suggestion } from "./FormDialog";
export { KeptAnswers } from "./KeptAnswers";
export { OpenForms } from "./OpenForms";
export { useOpenForms } from "./queries";
export { QuestionField } from "./QuestionField";
