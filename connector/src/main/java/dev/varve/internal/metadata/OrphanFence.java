package dev.varve.internal.metadata;

/**
 * What a writer must know of the orphan removals so far. Each version takes it over from the one before. Both times are in
 * microseconds, and are compared with the time in a file's name.
 *
 * @param cutoff a file begun at or before this time may be deleted at any moment, unless a version names it already
 * @param unknownUntil a writer that does not keep this record committed at this time, so earlier removals may be missing from it
 */
public record OrphanFence(long cutoff, long unknownUntil) {
    public static final OrphanFence NONE = new OrphanFence(0, 0);

    /** The fence that stands at a version. */
    public static OrphanFence at(TableVersion version) {
        OrphanFence recorded = version.orphanFence();
        return recorded != null ? recorded : new OrphanFence(0, version.committedAt());
    }

    /** This fence, with a cut-off that is no earlier than {@code time}. */
    public OrphanFence raisedTo(long time) {
        return new OrphanFence(Math.max(cutoff, time), unknownUntil);
    }

    /** Whether no removal so far can have chosen a file that was begun at a time. */
    public boolean isSafeFromRemoval(long begun) {
        return begun > cutoff && begun > unknownUntil;
    }
}
