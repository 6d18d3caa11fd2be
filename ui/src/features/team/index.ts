export const ApprovalsPage = () => null;
export const People = () => null;
export const Policy = () => null;
export const WaitingRemote = () => null;
export const useWaitingRemote = () => 0;
export const TeamHost = () => null;
