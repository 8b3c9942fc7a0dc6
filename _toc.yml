# Names are those of notebooks/ and book/, side by side. The first notebook becomes the index.
format: jb-book
root: index
parts:
  - caption: From a match to a table
    chapters:
      - file: 01_decision
      - file: 02_data
      - file: 03_ptr
      - file: 04_spatial_features
  - caption: The study
    chapters:
      - file: 05_glm
      - file: 06_gam
      - file: 07_gamm
      - file: 08_xgboost
      - file: 09_roles
      - file: 10_players
  - caption: Does it hold?
    chapters:
      - file: 11_replication
      - file: 12_thresholds
      - file: 13_choice
      - file: 14_luck
      - file: 15_how_much
  - caption: Teams and space
    chapters:
      - file: 16_teams
      - file: 17_defenders
      - file: 18_pitch_control
      - file: 19_another_league
  - caption: Anybody's matches
    chapters:
      - file: 20_values
      - file: 21_less
  - caption: Quality under pressure
    chapters:
      - file: 22_quality
      - file: 23_pressure
  - caption: Closing
    chapters:
      - file: closing
      - file: glossary
      - file: references
  - caption: Manual
    chapters:
      - file: manual/quick-start
      - file: manual/your-data
      - file: manual/other-providers
      - file: manual/statsbomb
      - file: manual/models
      - file: manual/reports
      - file: manual/pass-table
      - file: manual/sample
      - file: manual/commands
      - file: manual/api
      - file: manual/teaching
      - file: manual/speed
      - file: manual/untried
      - file: manual/contributing
