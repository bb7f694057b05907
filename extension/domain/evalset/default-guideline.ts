export const defaultGuideline = `# How to label

Look at the picture, the question and the reference answer, and work the problem out far enough to judge it. Then give **every** step one label.

| Label | The step… |
| --- | --- |
| **Positive** | is correct: what it reads from the picture, its reasoning and its arithmetic all hold. |
| **Neutral** | holds no reasoning and adds nothing: a heading, a plan, or the question said again. |
| **Negative** | holds at least one error, however much else in it is right. |

## Hard cases

- **Check the picture.** A misread value, label or relation makes a step negative.
- **Go on after an error.** A later step that is right in itself, or that mends the error, is positive. One that states a wrong result is negative, even where it follows from the earlier error.
- **A right final answer proves nothing** about the steps before it.
- **The final answer** is positive where it agrees with the reference answer, in whatever form, and else negative.
- **A detour** that is correct is positive. Style, spelling and length do not count.
- **Neutral is not "unsure".** Where you cannot follow the question, the picture is unreadable or the reference answer seems wrong, skip the rollout and say why.

Label on your own, without a model's help. Leave a note on a step that you had to think hard about.
`;
