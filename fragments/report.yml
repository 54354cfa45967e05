purpose: The clerk writes the decision memo
parameters:
  id: report
  into:
  title:
  sees: [question, files, options, debate, count]
  prompt: Write the committee's report, as a decision memo.
  small_prompt: >-
    Write the committee's report for a reader who did not hear the debate. The vote came out
    "{{ count.winner or 'undecided' }}". Say what to do, with the facts that decided it. Name no
    member and no vote count. Keep the disagreement: do not smooth it over.
  small_recommendation: 3 sentences
  small_items: 4

steps:
  - id: $id
    into: $into
    title: $title
    stage: SYNTHESIZE
    ask: clerk
    tools: all
    max_lookups: 3
    sees: $sees
    prompt: >-
      $prompt Its reader has to sign it, and sees nothing of the debate. The vote came out
      "{{ count.winner or 'undecided' }}". The memo must fit on two pages: at most 700 words in all,
      with each point made once, in the field where it belongs. Use only what stood up to challenge.
      Where votes came with conditions, keep those that the answer needs. Name no member and no vote
      count.

      Every fact and figure will be checked against the sources, and one that fails sinks the memo.
      A member's word is no source, but a sum that follows from the sources is sound, and the checker
      can redo it. Leave out what you cannot trace, or say plainly that it is an assumption.
    returns:
      choice: one of options + ([] if count.winner else ['undecided'])
      recommendation: text -- what to do, and the fact that decides it, in two or three sentences
      conditions: [text -- what must hold for the answer to stand, 0..8]
      options:
        - option: text -- a few words
          result: text -- its cost or value on the measure that decides, in a few words
          for: text -- one line
          against: text -- one line
        - 0..12
      reasons:
        - reason: text -- one of the two to four that carry the answer
          citations: [citation, 0..2]
        - 0..6
      working: optional text -- the sums behind the figures, short enough for a reader to redo
      case_against: >-
        text -- the strongest objection, in the terms of whoever made it and as they would want it
        put, with no rebuttal. If nobody objected, the best case for the runner-up
      key_tensions: [text -- two things that pull against each other. One or two will do, 1..8]
      evidence_gaps: [text -- an unknown that matters and how to find it out, 1..8]
      would_change: text -- the finding or threshold that would reverse the answer
      next_steps: [text -- who does what. The first can start tomorrow, 0..6]
      confidence: 0.0..1.0 -- the chance that the recommendation is right
    lead_in:
      recommendation: Our answer is <choice>, and the fact that decides it is that
      case_against: The strongest objection is that we could
      evidence_gaps: We do not know
      would_change: We would decide otherwise if
      next_steps: We should first
    small:
      prompt: $small_prompt
      returns:
        choice: one of options + ([] if count.winner else ['undecided'])
        recommendation: $small_recommendation
        conditions: [sentence -- what must hold for the recommendation to stand, 0..$small_items]
        case_against: sentence
        key_tensions: [sentence -- two things that pull against each other, 1..$small_items]
        evidence_gaps: [sentence, 1..$small_items]
        would_change: sentence
        next_steps: [sentence, 1..1]
        confidence: 0.0..1.0
