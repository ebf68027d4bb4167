namespace MopSupport;

/// <summary>Starts the program, and is told of its events. A tool that measures the program replaces this file.</summary>
static class Driver
{
    /// <summary>Each <c>workload.Run()</c> is one whole run, and <c>workload.Clear()</c> drops what it left.</summary>
    public static void Drive(Workload workload) => workload.Run();

    /// <summary>The result is handed to <see cref="EventEnd"/>.</summary>
    public static long EventBegin() => 0;

    public static void EventEnd(long begin) { }

    /// <summary>Called by each of the program's threads, as the last thing that it does.</summary>
    public static void ThreadEnd() { }
}
