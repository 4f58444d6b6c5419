"""The workloads as a careful user of each other library would write them. Any doubt favours the peer."""
