export const samplingTables = '';
