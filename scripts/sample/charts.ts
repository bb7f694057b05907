import { shuffle, type Random } from '../../extension/domain/random';
import { box, chartFrame, circle, label, palette, path, picture, type Point } from './drawing';
import { between, step, type Problem } from './problem';

const distinct = (random: Random, count: number, low: number, high: number, unit = 1): number[] =>
  shuffle(
    Array.from({ length: (high - low) / unit + 1 }, (_, at) => low + at * unit),
    random,
  ).slice(0, count);

function barChart(title: string, names: string[], values: number[], colour: string): string {
  const { frame, y } = chartFrame(title, 100, 20);
  const slot = 530 / names.length;
  const bars = values.map((value, at) => {
    const middle = 70 + slot * (at + 0.5);
    return (
      box([middle - 30, y(value)], 60, y(0) - y(value), colour) +
      label([middle, y(value) - 14], value) +
      label([middle, 430], names[at], 16)
    );
  });
  return picture(frame, ...bars);
}

function gapProblem(random: Random, name: string, title: string, names: string[]): Problem {
  const values = distinct(random, names.length, 12, 92);
  const [high, second, ...rest] = values.toSorted((a, b) => b - a);
  const low = Math.min(...rest);
  const nameOf = (value: number): string => names[values.indexOf(value)];
  return {
    name,
    question: 'What is the difference between the highest and the lowest bar?',
    pictures: [barChart(title, names, values, palette[between(random, 0, 2)])],
    solve(flaw) {
      const top = flaw === 'logic' ? second : high;
      const bottom = flaw === 'perception' ? low + 6 : low;
      const gap = top - bottom + (flaw === 'calculation' ? 10 : 0);
      return {
        answer: String(gap),
        steps: [
          step(`The chart is titled *${title}* and has ${names.length} bars, each with its value on top.`),
          step(`The highest bar is **${nameOf(top)}**, at ${top}.`, top === high),
          step(`The lowest bar is **${nameOf(low)}**, at ${bottom}.`, bottom === low),
          step(`The difference is $${top} - ${bottom} = ${gap}$.`, flaw === 'none'),
        ],
      };
    },
  };
}

function meanProblem(random: Random, name: string, title: string, names: string[]): Problem {
  const values = distinct(random, names.length, 20, 92, 4);
  return {
    name,
    question: 'What is the mean of the four bars?',
    pictures: [barChart(title, names, values, palette[3])],
    solve(flaw) {
      const read = flaw === 'perception' ? values.with(2, values[2] - 8) : values;
      const sum = read.reduce((a, b) => a + b) + (flaw === 'calculation' ? 20 : 0);
      const count = flaw === 'logic' ? 5 : 4;
      const rows = names.map((bar, at) => `| ${bar} | ${read[at]} |`).join('\n');
      return {
        answer: String(sum / count),
        steps: [
          step('Let me work through this step by step.'),
          step(`Read the bars:\n| Bar | Value |\n|---|---|\n${rows}`, flaw !== 'perception'),
          step(`Add them: \\(${read.join(' + ')} = ${sum}\\).`, flaw === 'none' || flaw === 'logic'),
          step(
            flaw === 'logic'
              ? 'The axis has 5 intervals, so divide by 5.'
              : 'There are 4 bars, so divide by 4.',
            flaw !== 'logic',
          ),
          step(`\\[ \\bar{x} = \\frac{${sum}}{${count}} = ${sum / count} \\]`, flaw === 'none'),
        ],
      };
    },
  };
}

function growthProblem(random: Random, name: string, title: string): Problem {
  const start = between(random, 1, 2) * 20;
  const values = [start + 10, start, start + 10, start + 30, start + between(random, 2, 4) * 10];
  const { frame, y } = chartFrame(title, 80, 10);
  const points = values.map((value, at): Point => [120 + at * 108, y(value)]);
  const marks = points.map(
    (point, at) => circle(point, 6, palette[0]) + label([point[0], 430], 2019 + at, 16),
  );
  return {
    name,
    question: 'By what percentage did the price rise from 2020 to 2022?',
    pictures: [picture(frame, path(points, palette[0], 3), ...marks)],
    solve(flaw) {
      const from = values[1];
      const to = values[flaw === 'perception' ? 2 : 3];
      const rise = to - from - (flaw === 'calculation' ? 10 : 0);
      const base = flaw === 'logic' ? to : from;
      const percent = Math.round((rise / base) * 100);
      return {
        answer: `${percent}%`,
        steps: [
          step(`The points for 2020 and 2022 are at $${from} and $${to}.`, flaw !== 'perception'),
          step(`The rise is \\(${to} - ${from} = ${rise}\\) dollars.`, flaw === 'none' || flaw === 'logic'),
          step(
            `A percentage change is measured against the **${flaw === 'logic' ? 'later' : 'earlier'}** value.`,
            flaw !== 'logic',
          ),
          step(`$$\\frac{${rise}}{${base}} \\times 100\\% \\approx ${percent}\\%$$`, flaw === 'none'),
        ],
      };
    },
  };
}

export function chartProblems(random: Random): Problem[] {
  return [
    gapProblem(random, 'rainfall', 'Rainfall by month (mm)', ['Mar', 'Apr', 'May', 'Jun', 'Jul']),
    meanProblem(random, 'bicycles', 'Bicycles sold by quarter', ['Q1', 'Q2', 'Q3', 'Q4']),
    growthProblem(random, 'tickets', 'Ticket price ($)'),
    gapProblem(random, 'loans', 'Library loans by day', ['Mon', 'Tue', 'Wed', 'Thu', 'Fri']),
    meanProblem(random, 'harvest', 'Harvest by field (tonnes)', ['North', 'East', 'South', 'West']),
    growthProblem(random, 'timber', 'Price of timber ($)'),
  ];
}
