package dev.varve.internal.metadata.codec;

import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a fragment entry that usually differ from one entry to the next. The other parts are copied from a
 * template, which is an earlier entry. This form supports only a fragment with a single data file that was not
 * imported.
 *
 * @param numbers the entry's numbers in the order that {@link #of} lists them; an absent number is 0
 */
@SuppressWarnings("ArrayRecordComponent")
record CompactEntry(String path, List<Value> partition, List<Value> first, List<Value> last, long[] numbers) {
    static final int NUMBERS = 18;
    private static final TimeRange NO_RANGE = new TimeRange(0, 0);
    private static final SortCertificate NO_CERTIFICATE = new SortCertificate(List.of(), List.of(), List.of(), null);

    static boolean supports(FragmentEntry entry) {
        FragmentFiles files = entry.files();
        return files.data().size() == 1
                && files.overlays().isEmpty()
                && files.deletions().isEmpty()
                && files.data().get(0).imported() == null;
    }

    static CompactEntry of(FragmentEntry entry) {
        Fragment fragment = entry.fragment();
        DataFile file = fragment.files().data().get(0);
        RowLineage lineage = fragment.lineage();
        TimeRange event = Objects.requireNonNullElse(entry.placement().eventTime(), NO_RANGE);
        TimeRange insert = Objects.requireNonNullElse(entry.placement().insertTime(), NO_RANGE);
        SortCertificate certificate = Objects.requireNonNullElse(entry.certificate(), NO_CERTIFICATE);
        long[] numbers = {
            fragment.id(),
            fragment.rows(),
            file.size(),
            file.footer().offset(),
            file.footer().length(),
            file.footer().crc32c(),
            file.dataVersion(),
            lineage.firstRowId(),
            lineage.createdAt(),
            lineage.updatedAt(),
            lineage.insertTime(),
            entry.contentVersion(),
            entry.stamp().updated(),
            event.min(),
            event.max(),
            insert.min(),
            insert.max(),
            Objects.requireNonNullElse(certificate.maxSortKeyTime(), 0L)
        };
        return new CompactEntry(
                file.path(), entry.placement().partition(), certificate.first(), certificate.last(), numbers);
    }

    /** Whether {@link #toEntry} with this template gives back exactly {@code entry}. */
    boolean roundTrips(FragmentEntry entry, FragmentEntry template) {
        SortCertificate certificate = Objects.requireNonNullElse(template.certificate(), NO_CERTIFICATE);
        return certificate.fields().size() == first.size() && toEntry(template).equals(entry);
    }

    /**
     * Builds the whole entry. It reuses the template's objects where they are equal, which saves much memory when a
     * million entries are cached.
     */
    FragmentEntry toEntry(FragmentEntry template) {
        Fragment templateFragment = template.fragment();
        DataFile templateFile = templateFragment.files().data().get(0);
        ByteRange footer = new ByteRange(numbers[3], Math.toIntExact(numbers[4]), Math.toIntExact(numbers[5]));
        DataFile file = new DataFile(
                path,
                numbers[2],
                footer,
                templateFile.fields(),
                numbers[6],
                templateFile.statement(),
                null,
                templateFile.indexed(),
                templateFile.shredded());
        RowLineage lineage = new RowLineage(
                numbers[7],
                numbers[8],
                numbers[9],
                numbers[10],
                templateFragment.lineage().spilled());
        FragmentPlacement templatePlacement = template.placement();
        FragmentPlacement placement = new FragmentPlacement(
                templatePlacement.specId(),
                partition.equals(templatePlacement.partition()) ? templatePlacement.partition() : partition,
                range(templatePlacement.eventTime(), numbers[13], numbers[14]),
                range(templatePlacement.insertTime(), numbers[15], numbers[16]));
        SortCertificate templateCertificate = template.certificate();
        Stamp stamp = template.stamp();
        if (stamp.contentVersion() != numbers[11] || stamp.updated() != numbers[12]) {
            stamp = new Stamp(numbers[11], numbers[12], stamp.sourceDataHash());
        }
        return new FragmentEntry(
                template.status(),
                placement,
                template.arrivesAtCommit(),
                new Fragment(
                        numbers[0],
                        Math.toIntExact(numbers[1]),
                        new FragmentFiles(List.of(file), List.of(), List.of()),
                        lineage),
                templateCertificate == null
                        ? null
                        : new SortCertificate(
                                templateCertificate.fields(),
                                first,
                                last,
                                templateCertificate.maxSortKeyTime() == null ? null : numbers[17]),
                stamp);
    }

    private static @Nullable TimeRange range(@Nullable TimeRange template, long min, long max) {
        return template == null || (template.min() == min && template.max() == max)
                ? template
                : new TimeRange(min, max);
    }
}
