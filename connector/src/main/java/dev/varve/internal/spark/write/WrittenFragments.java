package dev.varve.internal.spark.write;

import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** What one task reports to the driver. */
public record WrittenFragments(List<NewFragment> fragments) implements Serializable {
    /** The fragments of all tasks that succeeded. */
    public static List<NewFragment> of(@Nullable WriterCommitMessage[] messages) {
        return JavaSerialized.messages(messages, WrittenFragments.class)
                .flatMap(written -> written.fragments.stream())
                .toList();
    }
}
