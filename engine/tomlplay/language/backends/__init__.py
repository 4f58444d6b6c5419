"""From IR to code that runs: `scalar` for one match at a time, and `array` for many at once."""
