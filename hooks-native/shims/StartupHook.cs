// The .NET hook. gb compiles it where an SDK is installed, against the core library alone, so that
// a start loads nothing more.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

internal static class StartupHook
{
    private const int MostRelated = 24;

    public static void Initialize()
    {
        AppDomain.CurrentDomain.UnhandledException += OnUnhandled;
        TaskScheduler.UnobservedTaskException += OnUnobserved;
    }

    private static void OnUnhandled(object sender, UnhandledExceptionEventArgs e) => Capture(e.ExceptionObject as Exception, "unhandled", false);

    private static void OnUnobserved(object? sender, UnobservedTaskExceptionEventArgs e) =>
        Capture(e.Exception.InnerExceptions.Count == 1 ? e.Exception.InnerException : e.Exception, "task", true);

    private static unsafe void Capture(Exception? error, string source, bool survived)
    {
        try
        {
            string library = System.IO.Path.GetDirectoryName(typeof(StartupHook).Assembly.Location) + "/../native/libgalaxy_brain.so";
            var capture = (delegate* unmanaged<byte*, byte*, void*, void*, int>)NativeLibrary.GetExport(NativeLibrary.Load(library), "gb_capture");
            int room = MostRelated;
            string draft = "{\"language\":\"csharp\",\"aborts\":true,\"source\":" + Quote(source) + ",\"survived\":" + (survived ? "true" : "false")
                + ",\"thread\":" + Quote(Thread.CurrentThread.Name ?? "main")
                + ",\"values_missing\":\".NET gives locals only to a debugger\""
                + ",\"process\":{\"runtime\":" + Quote("dotnet " + Environment.Version)
                + ",\"argv\":[" + string.Join(",", Array.ConvertAll(Environment.GetCommandLineArgs(), Quote)) + "]}"
                + ",\"thrown\":" + Describe(error!, ref room) + "}";
            fixed (byte* site = Encoding.UTF8.GetBytes(error!.GetType() + " " + error.TargetSite + "\0"), text = Encoding.UTF8.GetBytes(draft + "\0"))
            {
                capture(site, text, null, null);
            }
        }
        catch (Exception)
        {
            // The program goes on as if gb were absent.
        }
    }

    private static string Describe(Exception error, ref int room)
    {
        var members = new List<string>();
        string cause = "null";
        if (error is AggregateException all)
        {
            for (int at = 0; at < all.InnerExceptions.Count && room-- > 0; at++)
            {
                members.Add(Describe(all.InnerExceptions[at], ref room));
            }
        }
        else if (error.InnerException != null && room-- > 0)
        {
            cause = Describe(error.InnerException, ref room);
        }
        return "{\"type\":" + Quote(error.GetType().FullName) + ",\"message\":" + Quote(Message(error))
            + ",\"frames\":[" + string.Join(",", Array.ConvertAll(new StackTrace(error, true).GetFrames(), Frame))
            + "],\"members\":[" + string.Join(",", members) + "],\"cause\":" + cause + "}";
    }

    // The property may be the program's own code, and an aggregate's asks each of its members.
    private static string Message(Exception error) =>
        error is not AggregateException && error.GetType().GetProperty("Message")?.DeclaringType?.Assembly == typeof(object).Assembly
            ? error.Message
            : typeof(Exception).GetField("_message", BindingFlags.NonPublic | BindingFlags.Instance)?.GetValue(error) as string ?? "";

    private static string Frame(StackFrame frame)
    {
        MethodBase? method = frame.GetMethod();
        string? name = method?.Name, holder = method?.DeclaringType?.Name, file = frame.GetFileName();
        // An async method or an iterator runs as <Name>d__1.MoveNext.
        if (name == "MoveNext" && holder != null && holder.StartsWith('<'))
        {
            name = holder.Substring(1, holder.LastIndexOf('>') - 1);
        }
        bool isLibrary = file == null || file.StartsWith("/_/", StringComparison.Ordinal);
        return "{\"file\":" + Quote(file) + ",\"line\":" + (file == null ? "null" : frame.GetFileLineNumber().ToString()) + ",\"function\":" + Quote(name)
            + ",\"module\":" + Quote(method?.DeclaringType?.FullName) + ",\"is_library\":" + (isLibrary ? "true" : "false") + "}";
    }

    private static string Quote(string? text)
    {
        if (text == null)
        {
            return "null";
        }
        var quoted = new StringBuilder("\"");
        foreach (char unit in text.AsSpan(0, Math.Min(text.Length, 5000)))
        {
            _ = unit < ' ' || unit == '"' || unit == '\\' ? quoted.Append("\\u").Append(((int)unit).ToString("x4")) : quoted.Append(unit);
        }
        return quoted.Append('"').ToString();
    }
}
