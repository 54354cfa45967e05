committee:
  name: Reviewers
  purpose: Find what is wrong, what can be abused and what is missing, in a change or a document
  members:
    - ines
    - card: sasha
      surfaces: >-
        Input or parties that are trusted and should not be, leaked data, missing checks of
        permission, and terms that the other side could turn against us
      challenges: [omar]
    - omar
  protocol: review
