import type { Contributions } from './declarations';

export const formats = {
  commands: {
    mapFields: {
      title: 'Map Fields…',
      description: 'Says once which fields of an unknown format hold the question, images, steps and scores.',
    },
  },
  settings: {},
} satisfies Contributions;
