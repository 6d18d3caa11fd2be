export const DataCare = () => null;
