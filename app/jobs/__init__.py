"""Job records, their store, data-set folders and the queue."""
