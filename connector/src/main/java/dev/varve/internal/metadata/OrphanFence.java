package dev.varve.internal.metadata;

/**
 * Tells writers which uncommitted files an orphan removal may delete, so that no commit refers to a deleted file. Each
 * version copies the fence of the previous version. Both times are in microseconds, and are compared with the time in a
 * file's name.
 *
 * @param cutoff a file that was begun at or before this time may be deleted at any moment, unless a version already
 *     refers to it
 * @param unknownUntil the time of the last commit by a writer that does not store the fence. The cut-off may not
 *     reflect the removals before that time.
 */
public record OrphanFence(long cutoff, long unknownUntil) {
    public static final OrphanFence NONE = new OrphanFence(0, 0);

    /** The fence of a version. If the version stores none, all removals up to its commit time count as unknown. */
    public static OrphanFence at(TableVersion version) {
        OrphanFence recorded = version.orphanFence();
        return recorded != null ? recorded : new OrphanFence(0, version.committedAt());
    }

    /** This fence, with a cut-off that is no earlier than {@code time}. */
    public OrphanFence raisedTo(long time) {
        return new OrphanFence(Math.max(cutoff, time), unknownUntil);
    }

    /** Whether it is certain that no orphan removal so far has chosen a file that was begun at this time. */
    public boolean isSafeFromRemoval(long begun) {
        return begun > cutoff && begun > unknownUntil;
    }
}
