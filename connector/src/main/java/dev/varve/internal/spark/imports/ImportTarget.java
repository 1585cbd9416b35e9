package dev.varve.internal.spark.imports;

import dev.varve.VarveException;
import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.operations.CreateTable;
import dev.varve.internal.commit.operations.Import;
import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.commit.schema.NewDefinition;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.Retry;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.keys.NewKeys;
import dev.varve.internal.spark.session.CommitSettings;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.spark.write.CommitAttempt;
import dev.varve.internal.spark.write.StoredRowCheck;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.ImportedSources;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The table that one attempt at an import adds to, or creates. */
final class ImportTarget {
    private static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(ImportTarget.class);
    private static final int ATTEMPTS = 5;

    private final ImportRequest request;
    private final String name;
    private final TableStore store;
    private final @Nullable TableVersion base;
    private final ImportedSources importedSources;
    private final Map<String, ByteRange> inPlace = new HashMap<>();

    private ImportTarget(ImportRequest request) {
        this.request = request;
        name = request.catalog().display(request.table());
        Optional<TableState> table = request.catalog().find(request.table());
        store = table.map(TableState::store).orElseGet(() -> request.catalog().vacancy(request.table()));
        base = table.map(TableState::version).orElse(null);
        importedSources = ImportedSources.of(store, base == null ? null : base.main());
        table.stream()
                .flatMap(state -> state.list(ScanScope.ALL).fragments().stream())
                .flatMap(live -> live.fragment().files().data().stream())
                .filter(file -> file.imported() != null)
                .forEach(file -> inPlace.put(file.path(), file.footer()));
    }

    /** Runs an import. If a concurrent import commits first, starts again, because it may have added the same files. */
    static ImportResult run(ImportRequest request, Function<ImportTarget, ImportResult> work) {
        return Retry.upTo(ATTEMPTS)
                .on(ErrorKind.CONFLICT::matches)
                .on(ErrorKind.TABLE_EXISTS::matches)
                .run(attempt -> work.apply(new ImportTarget(request)));
    }

    String name() {
        return name;
    }

    TableStore store() {
        return store;
    }

    boolean exists() {
        return base != null;
    }

    /** Whether an earlier import recorded this key. Always false with {@code force}. */
    boolean remembers(String key) {
        return !request.force() && importedSources.contains(key);
    }

    /** Whether {@code state}, such as an Iceberg snapshot, is what the last import of {@code source} recorded. */
    boolean lastImported(String source, String state) {
        return importedSources.lastRecordedTogether(source, state);
    }

    /** The footer of a file that the table reads in place. */
    Optional<ByteRange> footerInPlace(String path) {
        return Optional.ofNullable(inPlace.get(path));
    }

    /**
     * The definition of the existing table, or else of a new one. For a new table, the request's partitioning and
     * properties override those of the source, which are given here.
     */
    TableDefinition define(
            Supplier<List<Field>> columns, Supplier<List<PartitionTerm>> partitioning, Map<String, String> properties) {
        TableDefinition definition;
        if (base == null) {
            Map<String, String> all = new HashMap<>(properties);
            all.putAll(request.properties());
            definition = NewDefinition.create(
                    columns.get(), Objects.requireNonNullElseGet(request.partitioning(), partitioning), all);
        } else {
            definition = base.definition();
            DefinitionEditor requested = DefinitionEditor.of(definition);
            request.properties().forEach(requested::setProperty);
            if (request.partitioning() != null) {
                requested.setPartitioning(request.partitioning());
            }
            if (!requested.build().structure().equals(definition.structure())) {
                throw VarveException.of(
                        "VARVE_DEFINITION_MISMATCH",
                        "Cannot import into " + name
                                + " with that partitioning, sort order or event time: the table exists, and has others.",
                        "Leave those arguments out.");
            }
        }
        store.checkWritable(TableSettings.of(definition).singleWriter());
        return definition;
    }

    WriteContext context(TableDefinition definition) {
        return TaskContexts.writing(request.spark(), name, store, definition);
    }

    /**
     * Commits the tasks' fragments, unless the table exists and there are no keys to record.
     *
     * @param keys identify what was imported, so that later imports can skip it
     * @param risk what could delete the source's files, for the warning
     */
    ImportResult commit(
            TableDefinition definition, List<ImportTask.Result> results, List<String> keys, long skipped, String risk) {
        List<NewFragment> added =
                results.stream().flatMap(result -> result.fragments().stream()).toList();
        long filesInPlace = added.stream()
                .filter(fragment -> fragment.file().imported() != null)
                .count();
        long copied = results.stream().mapToLong(ImportTask.Result::filesCopied).sum();
        TableVersion version = base != null && keys.isEmpty() ? base : commit(definition, added, keys);
        String warning = filesInPlace == 0
                ? null
                : name + " reads " + filesInPlace
                        + " of the source's files where they are. They must not be changed, moved or cleaned away, as by "
                        + risk
                        + ", while it keeps a version that uses them. An import with copy => true has no such limit.";
        if (warning != null) {
            LOG.warn(warning);
        }
        return new ImportResult(
                filesInPlace,
                copied,
                skipped,
                added.stream().mapToLong(NewFragment::rows).sum(),
                version.main().id(),
                warning);
    }

    private TableVersion commit(TableDefinition definition, List<NewFragment> added, List<String> keys) {
        List<String> writtenFiles = new ArrayList<>();
        added.stream()
                .filter(fragment -> fragment.file().imported() == null)
                .forEach(fragment -> writtenFiles.add(fragment.file().path()));
        CommitContext context = CommitSettings.context(request.spark(), TableVersion.MAIN);
        CommitAttempt attempt = new CommitAttempt(context(definition));
        try {
            if (base != null) {
                new StoredRowCheck(request.spark())
                        .ofImport(new TableState(name, store, base, TableVersion.MAIN, false), added);
            } else {
                NewKeys.requireDistinct(request.spark(), context(definition), added);
            }
            long id = importedSources.extend(keys, base == null ? -1 : base.version());
            writtenFiles.add(ImportedSources.path(id));
            Operation operation = base == null
                    ? new CreateTable(definition, added, id)
                    : NewKeys.requireUnique(
                            request.spark(),
                            new TableState(name, store, base, TableVersion.MAIN, false),
                            added,
                            Relocator.Changes.NONE,
                            new Import(added, id));
            return attempt.run(
                            () -> Commits.commit(request.spark(), store, base, operation, context),
                            writtenFiles.stream())
                    .version();
        } catch (RuntimeException e) {
            attempt.abort(writtenFiles.stream());
            throw e;
        }
    }
}
