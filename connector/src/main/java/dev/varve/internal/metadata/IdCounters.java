package dev.varve.internal.metadata;

import java.io.Serializable;

/** The ids handed out so far. None is ever used twice, not even after a rollback or a replacement of the table. */
public record IdCounters(int lastFieldId, int lastPartitionFieldId, long nextFragmentId, long nextRowId)
        implements Serializable {}
