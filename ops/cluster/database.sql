-- Run once, on the first primary. configure.py fills in the blank.
CREATE ROLE hearth LOGIN PASSWORD '${HEARTH_PASSWORD}';
CREATE DATABASE hearth OWNER hearth;
