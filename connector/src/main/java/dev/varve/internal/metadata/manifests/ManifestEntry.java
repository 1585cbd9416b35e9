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
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One line of a manifest: a fragment, a change to a fragment listed elsewhere, a marker for removed fragments, or, with none
 * of these, the record that a partition was computed and held nothing.
 *
 * @param arrivesAtCommit whether the insert-time range must yet be widened by the commit's time
 * @param contentVersion the last version that changed its rows
 * @param updated the time of that version
 */
public record ManifestEntry(
        Status status,
        FragmentPlacement placement,
        boolean arrivesAtCommit,
        @Nullable Fragment fragment,
        @Nullable Change change,
        @Nullable Removed removed,
        @Nullable SortCertificate certificate,
        long contentVersion,
        long updated,
        @Nullable String sourceDataHash) {

    public enum Status {
        ADDED,
        EXISTING,
        DELETED
    }

    /** The files that one task of one statement added to a fragment. */
    public record Change(long fragmentId, FragmentFiles files) {}

    /** How much a marker stands for. It keeps no path, key or bound, so that nothing erased lives on in it. */
    public record Removed(long fragments, long rows) {}

    /** When rows last changed, and the hash of the input that they were computed from. */
    public record Stamp(
            long contentVersion, long updated, @Nullable String sourceDataHash) {
        /** The stamp of rows that the commit in progress changes. */
        public static Stamp inherited(@Nullable String sourceDataHash) {
            return new Stamp(DataFile.INHERITED, DataFile.INHERITED, sourceDataHash);
        }
    }

    public ManifestEntry {
        Objects.requireNonNull(status);
        Objects.requireNonNull(placement);
        require((status == Status.DELETED) == (removed != null), "only a marker has the status DELETED");
        require(
                (fragment == null ? 0 : 1) + (change == null ? 0 : 1) + (removed == null ? 0 : 1) <= 1,
                "an entry is of two kinds");
        require(
                fragment != null || (certificate == null && !arrivesAtCommit),
                "an entry without a fragment describes rows");
        if (fragment != null) {
            FragmentInvariants.check(fragment, certificate);
        } else if (change != null) {
            require(change.fragmentId >= 0 && !change.files.isEmpty(), "a change has no fragment or no file");
            require(change.files.spilledFields().isEmpty(), "a change holds a lineage column");
            FragmentInvariants.check(change.files, Integer.MAX_VALUE);
        } else if (removed == null) {
            require(placement.eventTime() == null, "an empty entry has an event-time range");
        }
    }

    /** The entry of a fragment that the commit will number. */
    public static ManifestEntry added(NewFragment added, Stamp stamp) {
        long inherited = DataFile.INHERITED;
        FragmentFiles files = new FragmentFiles(List.of(added.file()), List.of(), List.of());
        Fragment fragment = new Fragment(
                inherited,
                added.rows(),
                files,
                new RowLineage(inherited, inherited, inherited, inherited, files.spilledFields()));
        return new ManifestEntry(
                Status.ADDED,
                added.placement(),
                added.arrivesAtCommit(),
                fragment,
                null,
                null,
                added.certificate(),
                stamp.contentVersion,
                stamp.updated,
                stamp.sourceDataHash);
    }

    public static ManifestEntry existing(
            FragmentPlacement placement, Fragment fragment, @Nullable SortCertificate certificate, Stamp stamp) {
        return new ManifestEntry(
                Status.EXISTING,
                placement,
                false,
                fragment,
                null,
                null,
                certificate,
                stamp.contentVersion,
                stamp.updated,
                stamp.sourceDataHash);
    }

    public static ManifestEntry changed(FragmentPlacement placement, Change change, Stamp stamp) {
        return new ManifestEntry(
                Status.ADDED,
                placement,
                false,
                null,
                change,
                null,
                null,
                stamp.contentVersion,
                stamp.updated,
                stamp.sourceDataHash);
    }

    public static ManifestEntry marker(FragmentPlacement placement, Removed removed, Stamp stamp) {
        return new ManifestEntry(
                Status.DELETED,
                placement,
                false,
                null,
                null,
                removed,
                null,
                stamp.contentVersion,
                stamp.updated,
                stamp.sourceDataHash);
    }

    public static ManifestEntry computedEmpty(FragmentPlacement placement, Stamp stamp) {
        return new ManifestEntry(
                Status.ADDED,
                placement.partitionOnly(),
                false,
                null,
                null,
                null,
                null,
                stamp.contentVersion,
                stamp.updated,
                stamp.sourceDataHash);
    }

    public Stamp stamp() {
        return new Stamp(contentVersion, updated, sourceDataHash);
    }

    /** Whether it is a fragment or a change, rather than a marker or an empty entry. */
    public boolean hasFiles() {
        return fragment != null || change != null;
    }

    /** The fragment that an entry with files is, or changes. */
    public long fragmentId() {
        return fragment != null ? fragment.id() : Objects.requireNonNull(change).fragmentId;
    }

    /** The files of an entry that has some. */
    public FragmentFiles files() {
        return fragment != null ? fragment.files() : Objects.requireNonNull(change).files;
    }

    /** This entry as a later manifest carries it. */
    public ManifestEntry carried() {
        return status != Status.ADDED
                ? this
                : new ManifestEntry(
                        Status.EXISTING,
                        placement,
                        arrivesAtCommit,
                        fragment,
                        change,
                        null,
                        certificate,
                        contentVersion,
                        updated,
                        sourceDataHash);
    }
}
