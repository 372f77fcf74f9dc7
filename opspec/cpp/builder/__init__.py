"""The vendor's `OpDef` builder: what its calls record, and the rows that follow from that."""
