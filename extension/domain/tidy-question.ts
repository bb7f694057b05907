import { strip } from './python-text';

/** The question as the BIS evaluator shows it to a model and records it: trimmed, and without `<image1>` markers. */
export function tidyQuestion(question: string): string {
  return strip(question.replace(/<image\d+>/g, ''));
}
