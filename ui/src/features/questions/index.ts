export { FormDialog, suggestion } from "./FormDialog";
export { KeptAnswers } from "./KeptAnswers";
export { QuestionField } from "./QuestionField";
