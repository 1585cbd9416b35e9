package dev.varve.internal.spark.maintenance;

import dev.varve.internal.commit.operations.Rewrite;
import dev.varve.internal.data.writing.Relocation;
import dev.varve.internal.maintenance.RewriteGroup;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A group whose new files are written but not committed. A compaction also takes up what statements change meanwhile. */
final class WrittenGroup {
    private final RewriteGroup read;
    private final List<RewriteTask.Output> outputs;
    private final List<FragmentChange> laterChanges = new ArrayList<>();

    /** The group's fragments with all the files whose changes the outputs have. */
    private RewriteGroup covered;

    WrittenGroup(RewriteGroup read, List<RewriteTask.Output> outputs) {
        this.read = read;
        this.outputs = outputs;
        covered = read;
    }

    RewriteGroup group() {
        return covered;
    }

    List<NewFragment> added() {
        return outputs.stream().flatMap(output -> output.added().stream()).toList();
    }

    /**
     * Brings the outputs up to date with the current fragments, in which the group must {@linkplain RewriteGroup#survives
     * survive}. A fold needs no such step, because it keeps positions and so the later files still apply on top of it.
     */
    void catchUp(Map<Long, ? extends LiveFragment> current, Function<List<Relocation>, List<Relocation.Result>> job) {
        if (read.kind() == RewriteGroup.Kind.FOLD) {
            return;
        }
        RewriteGroup now = covered.refreshed(current).orElseThrow();
        List<Relocation> work = new ArrayList<>();
        for (int i = 0; i < now.fragments().size(); i++) {
            LiveFragment input = read.fragments().get(i);
            FragmentFiles gained = now.fragments()
                    .get(i)
                    .fragment()
                    .files()
                    .minus(covered.fragments().get(i).fragment().files());
            if (!gained.isEmpty()) {
                work.add(new Relocation(
                        input.fragment(), gained, Relocation.Rows.none(false), outputsWithRowsOf(input)));
            }
        }
        job.apply(work).forEach(result -> laterChanges.add(result.change()));
        covered = now;
    }

    Stream<String> paths() {
        return Stream.concat(
                outputs.stream().flatMap(output -> output.paths().stream()),
                laterChanges.stream().flatMap(change -> change.files().paths()));
    }

    static Rewrite operation(List<WrittenGroup> written) {
        List<Rewrite.Compaction> compactions = new ArrayList<>();
        List<Rewrite.Fold> folds = new ArrayList<>();
        for (WrittenGroup each : written) {
            if (each.read.kind() == RewriteGroup.Kind.FOLD) {
                RewriteTask.Output output = each.outputs.get(0);
                folds.add(new Rewrite.Fold(
                        each.read.fragments().get(0), Objects.requireNonNull(output.folded()), output.stats()));
            } else {
                compactions.add(
                        new Rewrite.Compaction(each.covered.fragments(), each.added(), List.copyOf(each.laterChanges)));
            }
        }
        return new Rewrite(compactions, folds);
    }

    /** Each has its index among the outputs as its id. */
    private List<Fragment> outputsWithRowsOf(LiveFragment input) {
        List<NewFragment> added = added();
        return IntStream.range(0, added.size())
                .filter(i ->
                        Relocation.mayHaveMoved(input.placement(), added.get(i).placement()))
                .mapToObj(i -> added.get(i).readable(i))
                .toList();
    }
}
