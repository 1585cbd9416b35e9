package dev.varve.internal.spark.write;

import dev.varve.internal.data.keys.KeyedRows;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/**
 * What one task reports to the driver. The last two parts concern only a table with a unique key.
 *
 * @param held the rows that the task has put in no fragment yet
 * @param distinctKeys whether no key occurs twice among the task's rows
 */
public record WrittenFragments(List<NewFragment> fragments, List<KeyedRows> held, boolean distinctKeys)
        implements Serializable {
    boolean hasRows() {
        return !fragments.isEmpty() || !held.isEmpty();
    }

    /** The reports of all tasks that succeeded. */
    public static List<WrittenFragments> each(@Nullable WriterCommitMessage[] messages) {
        return JavaSerialized.messages(messages, WrittenFragments.class).toList();
    }

    /** The fragments of all tasks that succeeded. */
    public static List<NewFragment> of(@Nullable WriterCommitMessage[] messages) {
        return of(each(messages));
    }

    static List<NewFragment> of(List<WrittenFragments> tasks) {
        return tasks.stream().flatMap(written -> written.fragments.stream()).toList();
    }
}
