import type { FilterFeature } from '../filter/term';

export const reviewFilters: FilterFeature = {};
