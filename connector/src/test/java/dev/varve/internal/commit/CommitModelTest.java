package dev.varve.internal.commit;

import static dev.varve.internal.commit.TestTable.A;
import static dev.varve.internal.commit.TestTable.B;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.commit.operations.Rewrite;
import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.commit.operations.RowDelta;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.storage.ScriptedStorage;
import dev.varve.internal.table.FragmentDiff;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.Value;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks that a snapshot lists exactly the files that were committed and not removed, however manifests were merged or
 * folded.
 */
class CommitModelTest {
    private final Map<Long, Set<String>> model = new TreeMap<>();
    private long nextId;

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void listingsAndDiffsAgreeWithAModel(long seed, @TempDir Path folder) {
        Random random = new Random(seed);
        TestTable table = new TestTable(new ScriptedStorage(ScriptedStorage.Kind.S3, folder).store()).create();
        Map<Snapshot, Map<Long, Set<String>>> history = new LinkedHashMap<>();
        for (int step = 0; step < 200; step++) {
            Operation operation = choose(table, random);
            Snapshot snapshot = table.commit(operation).main();
            record(operation);

            List<LiveFragment> live = table.live();
            assertThat(live.stream()
                            .collect(Collectors.toMap(
                                    each -> each.fragment().id(),
                                    each -> paths(each.fragment().files()))))
                    .isEqualTo(model);
            assertThat(snapshot.summary().totalFragments()).isEqualTo(live.size());
            assertThat(snapshot.summary().totalRows())
                    .isEqualTo(live.stream()
                            .mapToLong(each -> each.fragment().liveRows())
                            .sum());
            int day = random.nextInt(20);
            assertThat(table.listing(TestTable.day(day)).fragments())
                    .extracting(LiveFragment::fragment)
                    .isEqualTo(live.stream()
                            .filter(TestTable.day(day)::mayMatch)
                            .map(LiveFragment::fragment)
                            .toList());

            history.put(snapshot, new HashMap<>(model));
            Snapshot earlier = List.copyOf(history.keySet()).get(random.nextInt(history.size()));
            assertThat(FragmentDiff.between(table.store, earlier, snapshot, ScanScope.ALL))
                    .extracting(FragmentDiff::id)
                    .isEqualTo(LongStream.range(0, nextId)
                            .boxed()
                            .filter(id -> !Objects.equals(history.get(earlier).get(id), model.get(id)))
                            .toList());
        }
    }

    private Operation choose(TestTable table, Random random) {
        List<LiveFragment> live = table.live();
        int dice = random.nextInt(100);
        if (live.isEmpty() || dice < 35) {
            return new Append(TestTable.fragments(
                    random.ints(1 + random.nextInt(3), 0, 20).toArray()));
        }
        LiveFragment target = live.get(random.nextInt(live.size()));
        long id = target.fragment().id();
        int day = (int) ((Value.Int) target.placement().partition().get(0)).value();
        int firstLiveRow = (int) target.fragment().files().deletedRows();
        if (dice < 75) {
            return table.update(id, random.nextBoolean() ? A : B, firstLiveRow);
        } else if (dice < 90) {
            return table.delete(id, firstLiveRow);
        } else if (dice < 94) {
            return table.overwrite(day, null, random.nextBoolean());
        }
        return dice < 99 ? table.compact(day) : new RewriteManifests(false);
    }

    private void record(Operation operation) {
        if (operation instanceof Append append) {
            replace(List.of(), append.added());
        } else if (operation instanceof Overwrite overwrite) {
            replace(overwrite.removed(), overwrite.added());
        } else if (operation instanceof Rewrite rewrite) {
            rewrite.compactions().forEach(compaction -> replace(compaction.inputs(), compaction.outputs()));
        } else if (operation instanceof RowDelta delta) {
            FragmentChange change = delta.changes().get(0).change();
            Set<String> files = paths(change.files());
            files.addAll(model.get(change.fragmentId()));
            model.put(change.fragmentId(), files);
        }
    }

    private void replace(List<LiveFragment> removed, List<NewFragment> added) {
        removed.forEach(fragment -> model.remove(fragment.fragment().id()));
        added.forEach(fragment -> model.put(nextId++, Set.of(fragment.file().path())));
    }

    private static Set<String> paths(FragmentFiles files) {
        List<String> paths =
                files.all().stream().map(FragmentFiles.Listed::path).toList();
        assertThat(paths).doesNotHaveDuplicates();
        return new HashSet<>(paths);
    }
}
