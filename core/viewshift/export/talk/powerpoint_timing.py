"""When a PowerPoint slide's film plays, and when the slide ends. python-pptx has no calls for either."""

from typing import Any

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

# What PowerPoint calls "Start: Automatically": a play command that begins with the slide's main sequence.
_TIMING = """
<p:timing {namespaces}><p:tnLst><p:par>
 <p:cTn id="1" dur="indefinite" restart="never" nodeType="tmRoot"><p:childTnLst>
  <p:seq concurrent="1" nextAc="seek">
   <p:cTn id="2" dur="indefinite" nodeType="mainSeq"><p:childTnLst><p:par>
    <p:cTn id="3" fill="hold">
     <p:stCondLst>
      <p:cond delay="indefinite"/>
      <p:cond evt="onBegin" delay="0"><p:tn val="2"/></p:cond>
     </p:stCondLst>
     <p:childTnLst><p:par>
      <p:cTn id="4" fill="hold">
       <p:stCondLst><p:cond delay="0"/></p:stCondLst>
       <p:childTnLst><p:par>
        <p:cTn id="5" presetID="1" presetClass="mediacall" presetSubtype="0" fill="hold" nodeType="afterEffect">
         <p:stCondLst><p:cond delay="0"/></p:stCondLst>
         <p:childTnLst>
          <p:cmd type="call" cmd="playFrom(0.0)"><p:cBhvr>
           <p:cTn id="6" dur="{milliseconds}" fill="hold"/>
           <p:tgtEl><p:spTgt spid="{shape}"/></p:tgtEl>
          </p:cBhvr></p:cmd>
         </p:childTnLst>
        </p:cTn>
       </p:par></p:childTnLst>
      </p:cTn>
     </p:par></p:childTnLst>
    </p:cTn>
   </p:par></p:childTnLst></p:cTn>
   <p:prevCondLst><p:cond evt="onPrev" delay="0"><p:tgtEl><p:sldTgt/></p:tgtEl></p:cond></p:prevCondLst>
   <p:nextCondLst><p:cond evt="onNext" delay="0"><p:tgtEl><p:sldTgt/></p:tgtEl></p:cond></p:nextCondLst>
  </p:seq>
  <p:video><p:cMediaNode vol="80000">
   <p:cTn id="7" {repeat} fill="hold" display="0"><p:stCondLst><p:cond delay="indefinite"/></p:stCondLst></p:cTn>
   <p:tgtEl><p:spTgt spid="{shape}"/></p:tgtEl>
  </p:cMediaNode></p:video>
 </p:childTnLst></p:cTn>
</p:par></p:tnLst></p:timing>
"""


def play_at_once(slide: Any, film: Any, seconds: float, loop: bool) -> None:
    """Make a slide's one film start with the slide, in place of python-pptx's start on a click."""
    timing = _TIMING.format(
        namespaces=nsdecls("p"),
        shape=film.shape_id,
        milliseconds=round(1000 * seconds),
        repeat='repeatCount="indefinite"' if loop else "",
    )
    slide.element.replace(slide.element.xpath("p:timing")[0], parse_xml(timing))


def advance_after(slide: Any, seconds: float) -> None:
    """Make the show move on from a slide by itself. A click still does so sooner."""
    transition = parse_xml(f'<p:transition {nsdecls("p")} advTm="{round(1000 * seconds)}"/>')
    slide.element.insert_element_before(transition, "p:timing", "p:extLst")
