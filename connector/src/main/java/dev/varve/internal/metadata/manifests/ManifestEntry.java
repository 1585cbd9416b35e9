package dev.varve.internal.metadata.manifests;

import static dev.varve.internal.errors.FileErrors.require;

import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentInvariants;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.SortCertificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a manifest: a {@link FragmentEntry}, a {@link ChangeEntry}, a {@link RemovalEntry} or an {@link
 * EmptyEntry}. Each constructor checks the format's rules for its kind, so an invalid entry is neither written nor read.
 */
public sealed interface ManifestEntry {
    enum Status {
        /** The version that added the manifest also added the entry, which may inherit numbers from that version. */
        ADDED,
        /** The entry was carried over from an earlier manifest, and states all its numbers. */
        EXISTING,
        /** The status of every removal entry, and of no other kind. */
        DELETED
    }

    /**
     * When an entry's rows last changed, and from what input they were computed.
     *
     * @param contentVersion the last version that changed the rows
     * @param updated the time of that version, in microseconds
     */
    record Stamp(
            long contentVersion, long updated, @Nullable String sourceDataHash) {
        /** The stamp of rows that the commit in progress changes. The commit supplies the version and the time. */
        public static Stamp inherited(@Nullable String sourceDataHash) {
            return new Stamp(DataFile.INHERITED, DataFile.INHERITED, sourceDataHash);
        }
    }

    Status status();

    FragmentPlacement placement();

    Stamp stamp();

    default long contentVersion() {
        return stamp().contentVersion();
    }

    /** An entry that lists files of one fragment. */
    sealed interface WithFiles extends ManifestEntry {
        long fragmentId();

        FragmentFiles files();

        /** This entry as a later manifest lists it: with the status {@code EXISTING}. */
        WithFiles carriedOver();
    }

    /** An entry that only records something about a partition. */
    sealed interface WithoutFiles extends ManifestEntry {
        /** This entry as a later manifest lists it: the status {@code ADDED} becomes {@code EXISTING}. */
        WithoutFiles carriedOver();
    }

    /**
     * A fragment.
     *
     * @param arrivesAtCommit whether some rows take the commit's time as their insert time. The placement does not
     *     cover that time until {@link InheritedNumbers} adds it.
     */
    record FragmentEntry(
            Status status,
            FragmentPlacement placement,
            boolean arrivesAtCommit,
            Fragment fragment,
            @Nullable SortCertificate certificate,
            Stamp stamp)
            implements WithFiles {
        public FragmentEntry {
            checkStatus(status, false);
            FragmentInvariants.check(fragment, certificate);
        }

        /** The entry of a new fragment. The commit supplies its id and its lineage. */
        public static FragmentEntry added(NewFragment added, Stamp stamp) {
            long inherited = DataFile.INHERITED;
            FragmentFiles files = new FragmentFiles(List.of(added.file()), List.of(), List.of());
            RowLineage lineage = new RowLineage(inherited, inherited, inherited, inherited, files.spilledFields());
            Fragment fragment = new Fragment(inherited, added.rows(), files, lineage);
            return new FragmentEntry(
                    Status.ADDED, added.placement(), added.arrivesAtCommit(), fragment, added.certificate(), stamp);
        }

        public static FragmentEntry existing(
                FragmentPlacement placement, Fragment fragment, @Nullable SortCertificate certificate, Stamp stamp) {
            return new FragmentEntry(Status.EXISTING, placement, false, fragment, certificate, stamp);
        }

        @Override
        public long fragmentId() {
            return fragment.id();
        }

        @Override
        public FragmentFiles files() {
            return fragment.files();
        }

        @Override
        public FragmentEntry carriedOver() {
            return status == Status.EXISTING
                    ? this
                    : new FragmentEntry(Status.EXISTING, placement, arrivesAtCommit, fragment, certificate, stamp);
        }
    }

    /** The files that one task of one statement added to a fragment. Another manifest lists the fragment itself. */
    record ChangeEntry(Status status, FragmentPlacement placement, long fragmentId, FragmentFiles files, Stamp stamp)
            implements WithFiles {
        public ChangeEntry {
            checkStatus(status, false);
            require(fragmentId >= 0 && !files.isEmpty(), "a change has no fragment or no file");
            require(files.spilledFields().isEmpty(), "a change holds a lineage column");
            FragmentInvariants.check(files, Integer.MAX_VALUE);
        }

        @Override
        public ChangeEntry carriedOver() {
            return status == Status.EXISTING
                    ? this
                    : new ChangeEntry(Status.EXISTING, placement, fragmentId, files, stamp);
        }
    }

    /**
     * The record that fragments were removed from a partition. It holds no path, sort key or statistics, so erased
     * values do not survive in it.
     */
    record RemovalEntry(FragmentPlacement placement, long fragments, long rows, Stamp stamp) implements WithoutFiles {
        @Override
        public Status status() {
            return Status.DELETED;
        }

        @Override
        public RemovalEntry carriedOver() {
            return this;
        }
    }

    /** The record that a partition was computed and held no rows. */
    record EmptyEntry(Status status, FragmentPlacement placement, Stamp stamp) implements WithoutFiles {
        public EmptyEntry {
            checkStatus(status, false);
            require(placement.eventTime() == null, "an empty entry has an event-time range");
        }

        public static EmptyEntry added(FragmentPlacement placement, Stamp stamp) {
            return new EmptyEntry(Status.ADDED, placement.partitionOnly(), stamp);
        }

        @Override
        public EmptyEntry carriedOver() {
            return new EmptyEntry(Status.EXISTING, placement, stamp);
        }
    }

    /** Checks that an entry has the status {@code DELETED} if and only if it is a removal entry. */
    static void checkStatus(Status status, boolean isRemovalEntry) {
        require((status == Status.DELETED) == isRemovalEntry, "only a removal entry has the status DELETED");
    }
}
