"""What other threads may do while a call runs."""

import faulthandler
import os
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import graphmatch
from support import MODEL, RELU, Case, python


class ThreadsTest(Case):
    def test_a_model_in_use_raises_in_another_thread(self):
        model = graphmatch.load(MODEL)
        with ThreadPoolExecutor(1) as pool, self.refuses("another thread"):
            model.rewrite(pattern=RELU, generator=lambda match: pool.submit(lambda: model.graph).result())

    def test_clones_are_edited_side_by_side(self):
        def fused(model):
            model.rewrite("all")
            return model.to_bytes()

        model = graphmatch.load(MODEL)
        with ThreadPoolExecutor(4) as pool:
            results = set(pool.map(fused, [model.clone() for _ in range(16)]))
        self.assertEqual(results, {fused(model)})

    def test_python_may_exit_while_a_daemon_thread_is_in_a_call(self):
        code = """
            import sys, threading, graphmatch
            started = threading.Event()
            def loop(model=graphmatch.load(sys.argv[1])):
                while True:
                    model.rewrite("all", dry_run=True)
                    started.set()
            threading.Thread(target=loop, daemon=True).start()
            started.wait()
        """
        done = python(textwrap.dedent(code), MODEL)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_a_command_releases_the_gil(self):
        # The command waits for its rules in a pipe, which only another Python thread fills.
        pipe = self.folder / "pattern"
        os.mkfifo(pipe)
        writer = threading.Thread(target=pipe.write_text, args=[RELU])
        faulthandler.dump_traceback_later(600, exit=True)  # Otherwise a failure would be a deadlock.
        self.addCleanup(faulthandler.cancel_dump_traceback_later)
        writer.start()
        self.assertGreater(graphmatch.load(MODEL).match(pipe)["count"], 0)
        writer.join()
