//! What the workbench's page asks of oddsmith.
