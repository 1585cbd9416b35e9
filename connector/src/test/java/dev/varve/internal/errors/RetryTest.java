package dev.varve.internal.errors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RetryTest {
    private final Retry retry = Retry.upTo(3).on(ErrorKind.CONFLICT::matches);
    private final List<Integer> attempts = new ArrayList<>();

    @Test
    void theFirstSuccessEndsIt() {
        assertThat(retry.<String>run(attempt -> attempt < 2 ? fail(attempt, ErrorKind.CONFLICT) : "won " + attempt))
                .isEqualTo("won 2");
    }

    @Test
    void theLastFailureIsThrown() {
        assertThatThrownBy(() -> retry.run(attempt -> fail(attempt, ErrorKind.CONFLICT)))
                .hasMessageContaining("Attempt 3");
        assertThat(attempts).containsExactly(1, 2, 3);
    }

    @Test
    void otherFailuresAreNotRepeated() {
        assertThatThrownBy(() -> retry.run(attempt -> fail(attempt, ErrorKind.COMMIT_UNKNOWN)))
                .hasMessageContaining("VARVE_COMMIT_UNKNOWN");
        assertThat(attempts).containsExactly(1);
    }

    @Test
    void emptyResultsAndTransientFailuresBothUseUpAttempts() {
        assertThat(retry.<String>untilPresent(
                        attempt -> attempt == 2 ? Optional.empty() : fail(attempt, ErrorKind.CONFLICT)))
                .isEmpty();
        assertThat(attempts).containsExactly(1, 3);
    }

    private <T> T fail(int attempt, ErrorKind kind) {
        attempts.add(attempt);
        throw kind.error("Attempt " + attempt + " failed.", "Try again.");
    }
}
