package dev.varve.internal.metadata.manifests;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.manifests.ManifestEntry.ChangeEntry;
import java.util.NavigableMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The record of one manifest in a manifest list.
 *
 * @param sequenceNumber the version that added it, which is also the id of the adding snapshot
 * @param minSequenceNumber the least content version of its entries
 * @param committedAt the time of the version that added it
 * @param firstFragmentId the id of its first added fragment; each later one has the next
 * @param firstRowId the first row id of its first added fragment
 * @param fragmentIds covers the fragments that it lists or changes; absent if there is none
 * @param keyMetadata reserved for encryption
 */
public record ManifestFile(
        FileRef file,
        Content content,
        ManifestBounds bounds,
        long sequenceNumber,
        long minSequenceNumber,
        long committedAt,
        long firstFragmentId,
        long firstRowId,
        @Nullable IdRange fragmentIds,
        ManifestCounts counts,
        @Nullable String keyMetadata) {

    public enum Content {
        DATA,
        CHANGES;

        public static Content of(ManifestEntry entry) {
            return entry instanceof ChangeEntry ? CHANGES : DATA;
        }
    }

    /** Both ends inclusive. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    @JsonPropertyOrder({"min", "max"})
    public record IdRange(long min, long max) {
        public IdRange {
            FileErrors.require(0 <= min && min <= max, "a range of fragment ids is reversed or negative");
        }
    }

    public ManifestFile {
        Objects.requireNonNull(file.path());
        Objects.requireNonNull(content);
        Objects.requireNonNull(bounds);
        Objects.requireNonNull(counts);
        FileErrors.require(
                minSequenceNumber >= 0 && minSequenceNumber <= sequenceNumber, "a manifest is older than its entries");
    }

    /** Whether it could list or change one of these fragments, given by id. */
    public boolean mayHoldAny(NavigableMap<Long, FragmentPlacement> fragments) {
        return fragmentIds != null
                && fragments.subMap(fragmentIds.min, true, fragmentIds.max, true).values().stream()
                        .anyMatch(bounds::mayHold);
    }

    /** Whether both manifests could have an entry for the same fragment. */
    public boolean mayShareFragment(ManifestFile other) {
        return fragmentIds != null
                && other.fragmentIds != null
                && bounds.specId() == other.bounds.specId()
                && fragmentIds.min <= other.fragmentIds.max
                && other.fragmentIds.min <= fragmentIds.max;
    }

    public boolean describes(ManifestEntry entry) {
        return Content.of(entry) == content
                && bounds.mayHold(entry.placement())
                && (!(entry instanceof ManifestEntry.WithFiles withFiles)
                        || (fragmentIds != null
                                && fragmentIds.min <= withFiles.fragmentId()
                                && withFiles.fragmentId() <= fragmentIds.max));
    }
}
