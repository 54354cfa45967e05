purpose: Each member puts one hard question about another's opening statement

steps:
  - id: cross_examination
    title: Cross-examination
    ask: members
    per: card.challenges or [next]
    prompt: >-
      Cross-examine {{ target | name }}. Find the assumption that their reason depends on, and
      put one hard question about it.
      {% if opening_statements | by(target) %}They said: "{{ (opening_statements | by(target)).statement }}"{% endif %}
    lead_in: "{{ target | name }}, {{ card.lead_ins.challenge }}"
    returns: {statement: 2 sentences}
