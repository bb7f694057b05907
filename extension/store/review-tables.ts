export const reviewTables = '';
