package io.evenkeel;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.support.Python;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PythonStyleTest {
    @Test
    void thePythonCodeIsFormattedAndPassesItsLinter() {
        var python = new Python(Map.of());

        assertThat(python.run("-m", "black", "--check", "examples")).contains("left unchanged");
        assertThat(python.run("-m", "pyflakes", "examples")).isEmpty();
    }
}
