import type { PlanOptions } from '../../domain/evalset/options';
import type { CommonOptions } from '../options';
import type { ScoresOption } from '../score-options';

export interface PlanFlags
  extends CommonOptions, ScoresOption, Omit<PlanOptions, 'filter' | 'overlap' | 'gold'> {
  where: string;
  overlap?: number;
  gold?: number;
  goldFrom?: string;
  against?: string[];
  guideline?: string;
}
