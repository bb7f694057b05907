import type { Random } from '../../extension/domain/random';
import { angleMark, circle, ink, label, path, picture, polar, polygon, type Point } from './drawing';
import { between, step, type Problem } from './problem';

const tint = '#e8f0fa';
const sine = (degrees: number): number => Math.sin((degrees * Math.PI) / 180);

function triangleProblem(random: Random, name: string): Problem {
  const [a, b] = [between(random, 41, 54), between(random, 56, 68)];
  const A: Point = [100, 410];
  const B: Point = [540, 410];
  const C = polar(A, (440 * sine(b)) / sine(a + b), a);
  return {
    name,
    question: 'Find the angle $x$ in triangle $ABC$, in degrees.',
    pictures: [
      picture(
        polygon([A, B, C], tint),
        angleMark(A, 0, a, `${a}°`) +
          angleMark(B, 180 - b, 180, `${b}°`) +
          angleMark(C, 180 + a, 360 - b, 'x'),
        label([82, 420], 'A') + label([558, 420], 'B') + label([C[0], C[1] - 18], 'C'),
      ),
    ],
    solve(flaw) {
      const readB = flaw === 'perception' ? b + 10 : b;
      const total = flaw === 'logic' ? 360 : 180;
      const known = a + readB - (flaw === 'calculation' ? 10 : 0);
      return {
        answer: String(total - known),
        steps: [
          step(`The figure marks $\\angle A = ${a}^\\circ$ and $\\angle B = ${readB}^\\circ$.`, readB === b),
          step(`The interior angles of a triangle add up to $${total}^\\circ$.`, total === 180),
          step(`The known angles make $${a}^\\circ + ${readB}^\\circ = ${known}^\\circ$.`, known === a + b),
          step(`\\[ x = ${total}^\\circ - ${known}^\\circ = ${total - known}^\\circ \\]`, flaw === 'none'),
        ],
      };
    },
  };
}

function rightTriangleProblem(name: string, height: number, slope: number): Problem {
  const base = Math.sqrt(slope ** 2 - height ** 2);
  const scale = 420 / base;
  const top = 400 - height * scale;
  return {
    name,
    question: 'What is the area of the right triangle?',
    pictures: [
      picture(
        polygon(
          [
            [120, 400],
            [540, 400],
            [120, top],
          ],
          tint,
        ),
        path(
          [
            [120, 378],
            [142, 378],
            [142, 400],
          ],
          ink,
          1.5,
        ),
        label([96, (400 + top) / 2], height, 22) + label([350, (400 + top) / 2 - 20], slope, 22),
      ),
    ],
    solve(flaw) {
      if (flaw === 'perception') {
        const area = (height * slope) / 2;
        return {
          answer: String(area),
          steps: [
            step(`The two sides at the right angle have lengths ${height} and ${slope}.`, false),
            step('The area of a right triangle is half the product of its legs.'),
            step(`$$A = \\tfrac12 \\cdot ${height} \\cdot ${slope} = ${area}$$`, false),
          ],
        };
      }
      const root = flaw === 'calculation' ? base - 2 : base;
      const half = flaw === 'logic' ? '' : '\\tfrac12 \\cdot ';
      const area = (height * root) / (half ? 2 : 1);
      return {
        answer: String(area),
        steps: [
          step(`**Given:**\n- one leg, $a = ${height}$\n- the hypotenuse, $c = ${slope}$`),
          step('By the Pythagorean theorem, $b^2 = c^2 - a^2$.'),
          step(`So $b^2 = ${slope ** 2} - ${height ** 2} = ${base ** 2}$.`),
          step(`Taking the root, $b = \\sqrt{${base ** 2}} = ${root}$.`, root === base),
          step(`The area is ${half ? 'half ' : ''}the product of the legs.`, flaw !== 'logic'),
          step(`$$A = ${half}${height} \\cdot ${root} = ${area}$$`, flaw === 'none'),
        ],
      };
    },
  };
}

function inscribedProblem(random: Random, name: string): Problem {
  const central = between(random, 46, 64) * 2;
  const O: Point = [320, 240];
  const [from, to] = [270 - central / 2, 270 + central / 2];
  const on = (degrees: number, radius = 190): Point => polar(O, radius, degrees);
  return {
    name,
    question: '$O$ is the centre of the circle. Find $\\angle APB$, in degrees.',
    pictures: [
      picture(
        circle(O, 190, tint, ink) + path([on(from), O, on(to), on(90), on(from)]) + circle(O, 4, ink),
        angleMark(O, from, to, `${central}°`) + label([320, 220], 'O'),
        label(on(from, 210), 'A') + label(on(to, 210), 'B') + label(on(90, 210), 'P'),
      ),
    ],
    solve(flaw) {
      const read = flaw === 'perception' ? central + 20 : central;
      const angle = flaw === 'logic' ? read : read / 2 + (flaw === 'calculation' ? 5 : 0);
      return {
        answer: String(angle),
        steps: [
          step(`The central angle is \\(\\angle AOB = ${read}^\\circ\\).`, read === central),
          step('\\(P\\) lies on the major arc, so \\(\\angle APB\\) stands on the same arc \\(AB\\).'),
          step(
            `An inscribed angle is **${flaw === 'logic' ? 'equal to' : 'half'}** the central angle on its arc.`,
            flaw !== 'logic',
          ),
          step(
            `\\[ \\angle APB = ${flaw === 'logic' ? '' : `\\frac{${read}^\\circ}{2} = `}${angle}^\\circ \\]`,
            flaw === 'none',
          ),
        ],
      };
    },
  };
}

export function geometryProblems(random: Random): Problem[] {
  return [
    triangleProblem(random, 'angle-sum-1'),
    rightTriangleProblem('right-triangle-1', 5, 13),
    inscribedProblem(random, 'inscribed-1'),
    triangleProblem(random, 'angle-sum-2'),
    rightTriangleProblem('right-triangle-2', 8, 17),
  ];
}
