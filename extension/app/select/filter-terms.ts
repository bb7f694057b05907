import type { FilterFeature } from '../filter/term';

export const selectFilters: FilterFeature = {};
