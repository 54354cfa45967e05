purpose: The clerk writes the report again, to meet the evaluator's points
parameters:
  small_recommendation: 3 sentences
  small_items: 4

steps:
  - use: report
    with:
      id: redraft
      into: report
      title: Revised report
      sees: [question, files, options, debate, report, critique, positions, count]
      prompt: >-
        An evaluator sent the report back. Write it again, whole, so that it meets each point. Keep
        what was sound, and do not mention the evaluation.
      small_prompt: >-
        Write the report again, so that it meets each of the evaluator's points. The latest vote came
        out "{{ count.winner or 'undecided' }}". Name no member and no vote count.
      small_recommendation: $small_recommendation
      small_items: $small_items
