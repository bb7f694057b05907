import type { FilterFeature } from '../filter/term';

export const samplingFilters: FilterFeature = {};
