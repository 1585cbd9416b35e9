package dev.varve.internal.spark.systemtables;

import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.parquet.FooterFacts;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Micros;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The system tables that list what one version holds. */
final class ContentTables {
    static final String FILES =
            "path STRING, kind STRING, size_bytes BIGINT, fragment BIGINT, partition STRING, columns ARRAY<STRING>, imported BOOLEAN,"
                    + " search_index_bytes BIGINT";
    static final String FRAGMENTS =
            "fragment BIGINT, partition STRING, spec_id INT, rows BIGINT, deleted_rows BIGINT, size_bytes BIGINT,"
                    + " data_files INT, overlays INT, deletion_files INT, sort_order ARRAY<STRING>, min_event_time TIMESTAMP, max_event_time TIMESTAMP,"
                    + " min_insert_time TIMESTAMP, max_insert_time TIMESTAMP, content_version BIGINT, updated TIMESTAMP, source_data_hash STRING";

    private ContentTables() {}

    static Stream<Row> files(TableState table, Set<String> requestedColumns) {
        List<LiveFragment> fragments = table.list(ScanScope.ALL).fragments();
        Map<String, Long> indexBytes =
                requestedColumns.contains("search_index_bytes") ? searchIndexBytes(table, fragments) : Map.of();
        return fragments.stream()
                .flatMap(live -> live.fragment().files().all().stream()
                        .map(file -> ComputedRows.row(
                                file.imported()
                                        ? file.path()
                                        : table.store()
                                                .paths()
                                                .resolve(file.path())
                                                .toString(),
                                file.kind(),
                                file.size(),
                                live.fragment().id(),
                                Labels.partition(table.structure(), live.placement()),
                                Labels.columns(table.schema(), file.fields()),
                                file.imported(),
                                indexBytes.getOrDefault(file.path(), 0L))));
    }

    /** By path. Only a file's footer has this size, so that the short form of a manifest entry need not change. */
    private static Map<String, Long> searchIndexBytes(TableState table, List<LiveFragment> fragments) {
        TableAccess files = TaskContexts.access(SparkSession.active(), table.store());
        Map<String, Long> bytes = new HashMap<>();
        ParallelReads.forEach(
                fragments.stream()
                        .map(LiveFragment::fragment)
                        .flatMap(fragment -> fragment.files().data().stream()
                                .filter(file -> !file.indexed().isEmpty())
                                .map(file -> Map.entry(file, fragment.rows())))
                        .toList(),
                file -> FooterFacts.searchIndexBytes(files, file.getKey(), file.getValue()),
                (file, size) -> bytes.put(file.getKey().path(), size));
        return bytes;
    }

    static Stream<Row> fragments(TableState table) {
        return table.list(ScanScope.ALL).fragments().stream().map(live -> {
            FragmentFiles files = live.fragment().files();
            FragmentPlacement placement = live.placement();
            return ComputedRows.row(
                    live.fragment().id(),
                    Labels.partition(table.structure(), placement),
                    placement.specId(),
                    live.fragment().liveRows(),
                    files.deletedRows(),
                    bytes(live),
                    files.data().size(),
                    files.overlays().size(),
                    files.deletions().size(),
                    Labels.columns(
                            table.schema(),
                            live.certificate().map(SortCertificate::fields).orElse(List.of())),
                    Labels.min(placement.eventTime()),
                    Labels.max(placement.eventTime()),
                    Labels.min(placement.insertTime()),
                    Labels.max(placement.insertTime()),
                    live.contentVersion(),
                    Micros.instant(live.updated()),
                    live.sourceDataHash().orElse(null));
        });
    }

    static long bytes(LiveFragment live) {
        return live.fragment().files().all().stream()
                .mapToLong(FragmentFiles.Listed::size)
                .sum();
    }
}
