import { shuffle, type Random } from '../../extension/domain/random';
import { box, circle, label, palette, picture, polar, polygon, type Point } from './drawing';
import { between, step, type Problem } from './problem';

interface Scene {
  blueCircles: number;
  orangeCircles: number;
  blueSquares: number;
  greenTriangles: number;
}

const painters: Record<keyof Scene, (centre: Point) => string> = {
  blueCircles: (centre) => circle(centre, 32, palette[0]),
  orangeCircles: (centre) => circle(centre, 32, palette[1]),
  blueSquares: ([x, y]) => box([x - 29, y - 29], 58, 58, palette[0]),
  greenTriangles: (centre) =>
    polygon(
      [90, 210, 330].map((angle) => polar(centre, 38, angle)),
      palette[2],
      'none',
    ),
};

function drawScene(random: Random, title = ''): [Scene, string] {
  const scene: Scene = {
    blueCircles: between(random, 3, 5),
    orangeCircles: between(random, 2, 4),
    blueSquares: between(random, 1, 3),
    greenTriangles: between(random, 2, 4),
  };
  const cells = shuffle(
    Array.from({ length: 20 }, (_, at): Point => [
      90 + (at % 5) * 115 + between(random, -14, 14),
      100 + Math.floor(at / 5) * 102 + between(random, -10, 10),
    ]),
    random,
  );
  const shapes = (Object.keys(scene) as (keyof Scene)[]).flatMap((kind) =>
    cells.splice(0, scene[kind]).map(painters[kind]),
  );
  return [scene, picture(label([320, 28], title, 21), ...shapes)];
}

function remainderProblem(random: Random, name: string): Problem {
  const [scene, drawing] = drawScene(random);
  const { blueCircles, orangeCircles, blueSquares, greenTriangles } = scene;
  return {
    name,
    question: 'Take away all the blue circles. How many shapes are left?',
    pictures: [drawing],
    solve(flaw) {
      const triangles = greenTriangles - (flaw === 'perception' ? 1 : 0);
      const counts = [blueCircles, orangeCircles, blueSquares, triangles];
      const total = counts.reduce((a, b) => a + b) + (flaw === 'calculation' ? 1 : 0);
      const removed = blueCircles + (flaw === 'logic' ? blueSquares : 0);
      return {
        answer: String(total - removed),
        steps: [
          step('First I will count each kind of shape.'),
          step(
            `- Blue circles: ${blueCircles}\n- Orange circles: ${orangeCircles}\n- Blue squares: ${blueSquares}\n- Green triangles: ${triangles}`,
            flaw !== 'perception',
          ),
          step(
            `That is $${counts.join(' + ')} = ${total}$ shapes in all.`,
            flaw === 'none' || flaw === 'logic',
          ),
          step(
            `We must remove ${flaw === 'logic' ? 'every blue shape' : 'the blue circles'}, which is ${removed} shapes.`,
            flaw !== 'logic',
          ),
          step(`That leaves $${total} - ${removed} = ${total - removed}$.`, flaw === 'none'),
        ],
      };
    },
  };
}

function pairProblem(random: Random): Problem {
  const [first, firstDrawing] = drawScene(random, 'Tray 1');
  const [second, secondDrawing] = drawScene(random, 'Tray 2');
  return {
    name: 'two-trays',
    question: 'How many circles are there on the two trays together?',
    pictures: [firstDrawing, secondDrawing],
    solve(flaw) {
      const one = first.blueCircles + first.orangeCircles;
      const orange = second.orangeCircles + (flaw === 'perception' ? 1 : 0);
      const two = second.blueCircles + orange;
      const total = flaw === 'logic' ? Math.max(one, two) : one + two - (flaw === 'calculation' ? 2 : 0);
      return {
        answer: String(total),
        steps: [
          step(
            `Tray 1 has ${first.blueCircles} blue and ${first.orangeCircles} orange circles, which makes ${one}.`,
          ),
          step(
            `Tray 2 has ${second.blueCircles} blue and ${orange} orange circles, which makes ${two}.`,
            flaw !== 'perception',
          ),
          step(
            flaw === 'logic'
              ? `The larger count covers both trays, so there are ${total}.`
              : `Together: $${one} + ${two} = ${total}$.`,
            flaw === 'none',
          ),
        ],
      };
    },
  };
}

export function countingProblems(random: Random): Problem[] {
  return [
    remainderProblem(random, 'shapes-1'),
    pairProblem(random),
    remainderProblem(random, 'shapes-2'),
    remainderProblem(random, 'shapes-3'),
  ];
}
