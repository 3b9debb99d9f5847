package io.evenkeel.support;

/** The signals that Java cannot send. */
public enum Signal {
    STOP,
    CONT;

    public void send(ProcessHandle process) {
        Unchecked.get(
                () -> new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", name(), Long.toString(process.pid()))
                        .start()
                        .waitFor());
    }
}
