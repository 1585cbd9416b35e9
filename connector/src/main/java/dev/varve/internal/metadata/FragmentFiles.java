package dev.varve.internal.metadata;

import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The files of a fragment, or those that one statement adds to it. Each list is oldest first. */
public record FragmentFiles(List<DataFile> data, List<Overlay> overlays, List<DeletionFile> deletions)
        implements Serializable {

    /**
     * One file of a fragment. Its kind is {@code data}, {@code overlay} or {@code deletion}, as {@code t.files} shows
     * it.
     */
    public record Listed(String kind, String path, long size, List<Integer> fields, boolean imported) {}

    public static final FragmentFiles NONE = new FragmentFiles(List.of(), List.of(), List.of());

    public FragmentFiles {
        data = List.copyOf(data);
        overlays = List.copyOf(overlays);
        deletions = List.copyOf(deletions);
    }

    /** Lists every file. Code that deletes or checks files must use this list, so that it misses no kind of file. */
    public List<Listed> all() {
        List<Listed> all = new ArrayList<>();
        data.forEach(file -> all.add(listed("data", file)));
        overlays.forEach(overlay -> all.add(listed("overlay", overlay.file())));
        deletions.forEach(file ->
                all.add(new Listed("deletion", file.path(), file.bitmap().length(), List.of(), false)));
        return all;
    }

    /** The bytes of the files that hold values. */
    public long valueBytes() {
        long bytes = 0;
        for (int i = 0; i < data.size(); i++) {
            bytes += data.get(i).size();
        }
        for (int i = 0; i < overlays.size(); i++) {
            bytes += overlays.get(i).file().size();
        }
        return bytes;
    }

    public long deletedRows() {
        return deletions.isEmpty()
                ? 0
                : deletions.stream().mapToLong(DeletionFile::rows).sum();
    }

    /** The data files, then the overlays' files. */
    public Stream<DataFile> valueFiles() {
        return Stream.concat(data.stream(), overlays.stream().map(Overlay::file));
    }

    /** The ids of the {@link MetadataField}s that the data files hold. */
    public List<Integer> spilledFields() {
        return data.stream()
                .flatMap(file -> file.fields().stream())
                .filter(MetadataField::isReserved)
                .sorted()
                .toList();
    }

    /** These files, with {@code version} for every data version that is {@link DataFile#INHERITED}. */
    public FragmentFiles inheriting(long version) {
        List<DataFile> newData = new ArrayList<>(data.size());
        data.forEach(file -> newData.add(file.inheriting(version)));
        List<Overlay> newOverlays = new ArrayList<>(overlays.size());
        overlays.forEach(overlay ->
                newOverlays.add(new Overlay(overlay.file().inheriting(version), overlay.coverage(), overlay.rows())));
        return new FragmentFiles(newData, newOverlays, deletions);
    }

    /** The files whose paths {@code other} does not list. */
    public FragmentFiles minus(FragmentFiles other) {
        Set<String> paths = other.all().stream().map(Listed::path).collect(Collectors.toSet());
        return new FragmentFiles(
                data.stream().filter(file -> !paths.contains(file.path())).toList(),
                overlays.stream()
                        .filter(overlay -> !paths.contains(overlay.file().path()))
                        .toList(),
                deletions.stream().filter(file -> !paths.contains(file.path())).toList());
    }

    public boolean isEmpty() {
        return data.isEmpty() && overlays.isEmpty() && deletions.isEmpty();
    }

    public FragmentFiles plus(FragmentFiles newer) {
        return new FragmentFiles(
                concat(data, newer.data), concat(overlays, newer.overlays), concat(deletions, newer.deletions));
    }

    /**
     * The newest data file that holds a top-level column. Readers take a cell from it unless a newer overlay covers the
     * cell.
     */
    public Optional<DataFile> base(int fieldId) {
        return data.stream()
                .filter(file -> file.fields().contains(fieldId))
                .max(Comparator.comparingLong(DataFile::dataVersion));
    }

    /** Whether a field lacks a search index, although a data file holds the top-level column that it lies in. */
    public boolean lacksSearchIndex(Schema schema, int fieldId) {
        return base(schema.path(fieldId).get(0).id())
                .filter(file -> !file.indexed().contains(fieldId))
                .isPresent();
    }

    /** The overlays of a top-level column that are newer than its {@link #base}, newest first. */
    public List<Overlay> overlaysOf(int fieldId) {
        long baseVersion = base(fieldId).map(DataFile::dataVersion).orElse(Long.MIN_VALUE);
        return overlays.stream()
                .filter(overlay -> overlay.file().dataVersion() > baseVersion
                        && overlay.file().fields().contains(fieldId))
                .sorted(Comparator.comparingLong(overlay -> -overlay.file().dataVersion()))
                .toList();
    }

    private static Listed listed(String kind, DataFile file) {
        return new Listed(kind, file.path(), file.size(), file.fields(), file.imported() != null);
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    public static FragmentFiles ofDeletions(List<DeletionFile> deletions) {
        return new FragmentFiles(List.of(), List.of(), deletions);
    }

    public Stream<String> paths() {
        return all().stream().map(Listed::path);
    }
}
