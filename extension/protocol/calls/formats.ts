export const formatsCalls = {};
