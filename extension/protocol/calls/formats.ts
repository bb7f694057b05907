import { z } from 'zod';
import type { FieldSurvey } from '../../domain/field-map';
import { call } from '../call';
import { noParams } from './workspace';

const path = z.string().min(1);

const fieldMap = z.object({
  question: path,
  steps: path,
  images: path.optional(),
  answer: path.optional(),
  scores: path.optional(),
  labels: path.optional(),
  zero: z.enum(['negative', 'neutral']).optional(),
});

export const formatsCalls = {
  'fields.survey': call<FieldSurvey>()('host', noParams),
  'fields.map': call<{ tried: number; read: number }>()('host', fieldMap),
};
